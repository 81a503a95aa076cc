import type { Metadata } from 'next'
import { cookies } from 'next/headers'
import type { ReactNode } from 'react'
import { cookieFor } from '@/components/shell/preferences'
import './globals.css'

export const metadata: Metadata = {
  title: { template: '%s · Trimtab', default: 'Trimtab' },
}

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const theme = (await cookies()).get(cookieFor('theme'))?.value
  return (
    <html lang="en" data-theme={theme === 'light' || theme === 'dark' ? theme : undefined}>
      <head>
        {/* Not in the metadata, which Next would add again after a page has changed it. */}
        <link rel="icon" href="/logo.svg" />
      </head>
      <body>{children}</body>
    </html>
  )
}
