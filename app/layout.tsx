import type { Metadata } from 'next'
import { cookies } from 'next/headers'
import type { ReactNode } from 'react'
import { cookieFor } from '@/components/shell/preferences'
import './globals.css'

export const metadata: Metadata = {
  title: { template: '%s · Trimtab', default: 'Trimtab' },
  icons: '/logo.svg',
}

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const theme = (await cookies()).get(cookieFor('theme'))?.value
  return (
    <html lang="en" data-theme={theme === 'light' || theme === 'dark' ? theme : undefined}>
      <body>{children}</body>
    </html>
  )
}
