'use client'

import type { ComponentProps, MouseEvent, ReactNode } from 'react'
import { setQuery, useHref, usePanelQuery } from '@/lib/client/use-query'

type Query = Record<string, string | undefined>

export function podQuery({ namespace, name }: { namespace: string; name: string }): Query {
  return { pod: `${namespace}/${name}` }
}

/** Opens a panel over the page, so that Back closes it. It is a true link too, for a new tab or a colleague. */
export function PanelLink({ opens, ...rest }: ComponentProps<'a'> & { opens: Query }): ReactNode {
  const [href, placed] = [useHref(), usePanelQuery()]
  function open(event: MouseEvent): void {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return
    event.preventDefault()
    setQuery(placed(opens), { push: true })
  }
  return <a href={href('', opens)} onClick={open} {...rest} />
}
