'use client'

import { ArrowRight, Box, Boxes, FileText, Folder, Globe, type LucideIcon, Network, Zap } from 'lucide-react'
import { useRouter } from 'next/navigation'
import { type ReactNode, useState } from 'react'
import { ReviewDialog } from '@/components/changes/review-dialog'
import { PAGES } from '@/components/shell/navigation'
import { CommandDialog, CommandItem } from '@/components/ui/command-dialog'
import { type AnyHealth, HealthMark } from '@/components/ui/health'
import { setQuery, useHref } from '@/lib/client/use-query'
import { useTopic } from '@/lib/client/use-topic'
import { appPath } from '@/lib/core/features/apps/app-path'
import { matchesText } from '@/lib/core/model/words'
import { closestFirst, type Offer, offersFor, parseCommand } from './typed-command'
import { InCluster, usePortal } from '@/lib/client/portal'
import { ALL, clusterOf, inClusterOf } from '@/lib/core/live/wire'

const EACH = 6
const ICONS = { Host: Globe, Service: Network, ConfigMap: FileText }

interface Choice {
  id: string
  icon: LucideIcon
  label: string
  hint: string
  health?: AnyHealth
  choose(): void
}

function placeOf(row: { namespace: string }): string {
  return [clusterOf(row), row.namespace].filter(Boolean).join(' / ')
}

/** Finds any app, pod, Service, host, ConfigMap, namespace or page, and starts the review of a typed command. */
export function Palette({ onClose }: { onClose(): void }): ReactNode {
  const [typed, setTyped] = useState('')
  const [offer, setOffer] = useState<Offer>()
  const router = useRouter()
  const [href, { cluster }] = [useHref(), usePortal()]
  const command = parseCommand(typed)
  const text = command?.text ?? typed.trim().toLowerCase()
  const hasText = matchesText(text)
  // An answer to an earlier keystroke may still be here, and must not be chosen by a quick Enter.
  const apps =
    useTopic({ type: 'apps', text, count: 200 }).value?.rows.filter((app) =>
      hasText(app.name, app.namespace, app.kind),
    ) ?? []
  const pods =
    useTopic(text && !command ? { type: 'pods', text, count: EACH } : undefined).value?.rows.filter((pod) =>
      hasText(pod.name, pod.namespace, pod.status),
    ) ?? []
  const namespaces = useTopic({ type: 'namespaces' }).value?.names.filter((name) => text && hasText(name)) ?? []
  const search = useTopic(text && !command ? { type: 'search', text } : undefined)
  const found = search.value?.found.filter(({ name, namespace }) => !search.outdated || hasText(name, namespace)) ?? []
  if (offer?.intent)
    return (
      <InCluster name={clusterOf(offer.app)}>
        <ReviewDialog title={offer.label} intent={offer.intent} onClose={onClose} />
      </InCluster>
    )

  const go = (url: string) => () => {
    onClose()
    router.push(url)
  }
  const openPod = (pod: string, on?: string) => () => {
    onClose()
    setQuery({ pod, on }, { push: true })
  }
  const choices: Choice[] = command
    ? offersFor(command, apps)
        .slice(0, 2 * EACH)
        .map((each) => ({
          id: placeOf(each.app) + each.app.uid,
          icon: Zap,
          label: each.label,
          hint: `${each.app.kind} in ${placeOf(each.app)}`,
          choose: each.intent ? () => setOffer(each) : go(href(appPath(each.app), inClusterOf(each.app))),
        }))
    : [
        ...closestFirst(apps, text)
          .slice(0, EACH)
          .map((app) => ({
            id: placeOf(app) + app.uid,
            icon: Boxes,
            label: app.name,
            hint: `${app.kind} in ${placeOf(app)}`,
            health: app.health,
            choose: go(href(appPath(app), inClusterOf(app))),
          })),
        ...closestFirst(
          namespaces.map((name) => ({ name })),
          text,
        )
          .slice(0, EACH)
          .map(({ name }) => ({
            id: `namespace ${name}`,
            icon: Folder,
            label: name,
            hint: 'Namespace',
            choose: go(href(cluster === ALL ? '/' : `/namespaces/${name}`, { namespace: name })),
          })),
        ...found.map(({ kind, name, app, ...place }) => ({
          id: `${kind} ${placeOf(place)}/${name}`,
          icon: ICONS[kind],
          label: name,
          hint: app ? `${kind} of ${app.name} in ${placeOf(place)}` : `${kind} in ${placeOf(place)}, of no app`,
          choose: go(
            app
              ? `${href(appPath(app), inClusterOf(place))}#${kind === 'ConfigMap' ? 'release' : 'exposure'}`
              : href(`/namespaces/${place.namespace}`, { ...place, view: 'map' }),
          ),
        })),
        ...pods.map((pod) => ({
          id: placeOf(pod) + pod.uid,
          icon: Box,
          label: pod.name,
          hint: `Pod in ${placeOf(pod)}`,
          health: pod.health,
          choose: openPod(`${pod.namespace}/${pod.name}`, clusterOf(pod)),
        })),
        ...[...PAGES, { path: '/sets', title: 'Sets' }]
          .filter(({ title }) => hasText(title))
          .map(({ path, title }) => ({
            id: path,
            icon: ArrowRight,
            label: title,
            hint: 'Page',
            choose: go(href(path)),
          })),
      ]

  return (
    <CommandDialog
      title="Search and commands"
      placeholder="Find anything, or type “scale awx web 3”"
      text={typed}
      onText={setTyped}
      first={choices[0]?.id}
      onClose={onClose}
    >
      {choices.map(({ id, icon: Icon, label, hint, health, choose }) => (
        <CommandItem key={id} value={id} onSelect={choose}>
          <Icon aria-hidden className="size-4 shrink-0 text-muted" />
          <span className="truncate font-medium">{label}</span>
          {health === 'failing' && <HealthMark health={health} />}
          <span className="ml-auto shrink-0 text-xs text-muted">{hint}</span>
        </CommandItem>
      ))}
    </CommandDialog>
  )
}
