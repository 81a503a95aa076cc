import { type Control, planControl } from '@/lib/core/features/changes/control'
import { type Facts, required } from '@/lib/core/model/facts'
import { POD } from '@/lib/core/model/kinds'
import { refOf } from '@/lib/core/model/objects'
import type { Target } from '@/lib/core/model/target'
import { debug, DEBUG_IMAGE } from './debug'
import { listShellHosts, type ShellHost } from './terminal'

export interface TerminalView {
  hosts: ShellHost[]
  /** The next debug container. */
  debug: { name: string; image: string; control: Control }
}

export function terminalView(facts: Facts, { namespace, name }: Target): TerminalView {
  const pod = required(facts.get(POD, namespace, name), `Pod ${name} in ${namespace}`)
  const hosts = listShellHosts(pod)
  let number = 1
  while (hosts.some((host) => host.name === `debug-${number}`)) number++
  const next = { name: `debug-${number}`, image: DEBUG_IMAGE }
  const intent = { type: 'debug', target: refOf(pod), container: hosts[0]!.name, ...next } as const
  return { hosts, debug: { ...next, control: planControl(facts, () => debug.plan(intent, facts)) } }
}
