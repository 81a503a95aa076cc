import {
  Ban,
  Check,
  Clock,
  CircleAlert,
  CircleSlash,
  GitPullRequest,
  LoaderCircle,
  type LucideIcon,
  RotateCcw,
  SkipForward,
  Unplug,
} from 'lucide-react'
import type { ReactNode } from 'react'
import { Badge } from '@/components/ui/badge'
import type { Tone } from '@/components/ui/tone'
import { type ChangeState, isUnderWay } from '@/lib/core/model/progress'
import { capitalised } from '@/lib/core/model/words'

const LOOKS: Record<ChangeState, { tone: Tone; icon: LucideIcon }> = {
  scheduled: { tone: 'neutral', icon: Clock },
  cancelled: { tone: 'neutral', icon: Ban },
  applying: { tone: 'accent', icon: LoaderCircle },
  'awaiting-merge': { tone: 'accent', icon: GitPullRequest },
  converging: { tone: 'accent', icon: LoaderCircle },
  done: { tone: 'ok', icon: Check },
  blocked: { tone: 'warn', icon: CircleSlash },
  reverted: { tone: 'bad', icon: RotateCcw },
  superseded: { tone: 'neutral', icon: SkipForward },
  failed: { tone: 'bad', icon: CircleAlert },
  interrupted: { tone: 'warn', icon: Unplug },
}

export function StateBadge({ state }: { state: ChangeState }): ReactNode {
  return (
    <Badge {...LOOKS[state]} spin={isUnderWay({ state })} className="shrink-0">
      {capitalised(state.replace('-', ' '))}
    </Badge>
  )
}
