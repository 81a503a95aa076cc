'use client'

import '@xterm/xterm/css/xterm.css'
import { FitAddon } from '@xterm/addon-fit'
import { Terminal } from '@xterm/xterm'
import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react'
import { type Size, TERMINAL_PATH, type TerminalNews } from '@/lib/core/features/terminal/wire'

const LOST: TerminalNews = { type: 'end', code: 'lost', message: 'The connection to Trimtab has ended.' }
/** Well below the server's limit on one message, so that a long paste arrives whole. */
const CHUNK_BYTES = 32_768

interface Props {
  /** The query of the socket's address. */
  query: string
  onNews(news: TerminalNews): void
  /** The keyboard's way out, since Tab and Escape belong to the shell. */
  onLeave(): void
}

/** One shell, for as long as this is rendered. */
export function Screen({ query, onNews, onLeave }: Props): ReactNode {
  const ref = useRef<HTMLDivElement>(null)
  const report = useEffectEvent(onNews)
  const leave = useEffectEvent(onLeave)
  useEffect(() => {
    const { fontFamily, backgroundColor } = getComputedStyle(ref.current!)
    const terminal = new Terminal({
      fontFamily,
      fontSize: 13,
      scrollback: 5000,
      screenReaderMode: true,
      theme: { background: backgroundColor },
    })
    const fit = new FitAddon()
    terminal.loadAddon(fit)
    terminal.open(ref.current!)
    const sizes = new ResizeObserver(() => fit.fit())
    sizes.observe(ref.current!)

    const socket = new WebSocket(`${location.origin.replace('http', 'ws')}${TERMINAL_PATH}?${query}`)
    socket.binaryType = 'arraybuffer'
    let last: TerminalNews | undefined
    const send = (data: string | Uint8Array<ArrayBuffer>): void => void (last?.type === 'open' && socket.send(data))
    const sendSize = (): void => send(JSON.stringify({ columns: terminal.cols, rows: terminal.rows } satisfies Size))
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      if (typeof data !== 'string') return terminal.write(new Uint8Array(data))
      last = JSON.parse(data) as TerminalNews
      report(last)
      sendSize()
      if (last.type === 'open') terminal.focus()
    }
    socket.onclose = () => last?.type !== 'end' && report((last = LOST))
    terminal.onResize(sendSize)
    terminal.onData((text) => {
      const bytes = new TextEncoder().encode(text)
      for (let at = 0; at < bytes.length; at += CHUNK_BYTES) send(bytes.subarray(at, at + CHUNK_BYTES))
    })
    terminal.attachCustomKeyEventHandler((event) => {
      const leaves = event.shiftKey && event.key === 'Escape'
      if (leaves) {
        event.preventDefault()
        leave()
      }
      const clipboard =
        event.ctrlKey && (event.key.toLowerCase() === 'v' || (event.key === 'c' && terminal.hasSelection()))
      return !leaves && !clipboard && last?.type === 'open'
    })
    return () => {
      socket.onclose = socket.onmessage = null
      socket.close()
      sizes.disconnect()
      terminal.dispose()
    }
  }, [query])
  return (
    <div className="flex min-h-40 flex-1 rounded-lg border bg-[#0b0c0e] p-2">
      <div ref={ref} className="min-w-0 flex-1 overflow-hidden bg-[#0b0c0e] font-mono contain-strict" />
    </div>
  )
}
