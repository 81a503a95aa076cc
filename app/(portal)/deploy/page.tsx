import type { ReactNode } from 'react'
import { FirstScreen, type PageProps, queryOf } from '@/app/(portal)/first-screen'
import { DeployPage } from '@/components/deploy/deploy-page'
import { namespaceTarget, startingNamespace } from '@/lib/core/features/deploy/namespace-target'
import type { Topic, TopicValues } from '@/lib/core/live/topics'
import { viewTopic } from '@/lib/core/live/wire'

export const metadata = { title: 'Deploy' }

export default async function Page(props: PageProps): Promise<ReactNode> {
  const query = await queryOf(props)

  function catalogue(first: unknown): Topic[] {
    const namespace = startingNamespace(query.namespace || undefined, (first as TopicValues['namespaces']).names)
    return [viewTopic('catalogue', namespaceTarget(namespace))]
  }

  return (
    <FirstScreen query={query} topics={[{ type: 'namespaces' }]} then={catalogue}>
      <DeployPage />
    </FirstScreen>
  )
}
