'use client'

import { Check, Copy, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Button } from './button'

const OUTCOMES = {
  copied: { icon: Check, title: 'Copied' },
  refused: { icon: X, title: 'The browser does not allow copying here' },
}

export function CopyButton({ text, label = 'Copy' }: { text: string | (() => string); label?: string }): ReactNode {
  const [outcome, setOutcome] = useState<keyof typeof OUTCOMES>()
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(typeof text === 'string' ? text : text())
      setOutcome('copied')
    } catch {
      setOutcome('refused')
    }
    setTimeout(() => setOutcome(undefined), 2000)
  }
  return (
    <Button small variant="quiet" aria-label={label} icon={Copy} {...(outcome && OUTCOMES[outcome])} onClick={copy} />
  )
}
