import type { ReactNode } from 'react'
import { FirstScreen, type PageProps, queryOf } from '@/app/(portal)/first-screen'
import { ReadinessPage } from '@/components/gateway/readiness-page'

export const metadata = { title: 'From Ingress to Gateway' }

export default async function Page(props: PageProps): Promise<ReactNode> {
  return (
    <FirstScreen query={await queryOf(props)} topics={[]}>
      <ReadinessPage />
    </FirstScreen>
  )
}
