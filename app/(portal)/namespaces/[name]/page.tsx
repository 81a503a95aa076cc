import type { Metadata } from 'next'
import type { ReactNode } from 'react'
import { FirstScreen, type PageProps, queryOf, readFavourites } from '@/app/(portal)/first-screen'
import { NamespacePage } from '@/components/namespaces/namespace-page'
import { namespaceTarget } from '@/lib/core/features/deploy/namespace-target'
import { appsTopic, timelineTopic } from '@/lib/core/live/page-topics'
import { viewTopic } from '@/lib/core/live/wire'

type Props = PageProps<{ name: string }>

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: (await params).name }
}

export default async function Page(props: Props): Promise<ReactNode> {
  const query = await queryOf(props)
  const { name: namespace } = await props.params
  const topics = [
    viewTopic('namespace', namespaceTarget(namespace)),
    query.tab === 'timeline' ? timelineTopic(namespace) : appsTopic({ ...query, namespace }, await readFavourites()),
  ]
  return (
    <FirstScreen query={query} topics={topics}>
      <NamespacePage namespace={namespace} />
    </FirstScreen>
  )
}
