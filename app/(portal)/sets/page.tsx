import type { ReactNode } from 'react'
import { SetsPage } from '@/components/sets/sets-page'

export const metadata = { title: 'Sets' }

export default function Page(): ReactNode {
  return <SetsPage />
}
