import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from 'lucide-react'

export type Tone = 'neutral' | 'accent' | 'ok' | 'warn' | 'bad'

export const TONES: Record<Tone, { text: string; fill: string; icon: LucideIcon }> = {
  neutral: { text: 'text-muted', fill: 'bg-raised', icon: Info },
  accent: { text: 'text-accent', fill: 'bg-accent-soft', icon: Info },
  ok: { text: 'text-ok', fill: 'bg-ok-soft', icon: CircleCheck },
  warn: { text: 'text-warn', fill: 'bg-warn-soft', icon: TriangleAlert },
  bad: { text: 'text-bad', fill: 'bg-bad-soft', icon: CircleAlert },
}
