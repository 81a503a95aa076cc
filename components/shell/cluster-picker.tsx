'use client'

import dynamic from 'next/dynamic'
import { usePathname } from 'next/navigation'
import { type ReactNode, useState } from 'react'
import { usePortal } from '@/lib/client/portal'
import { PickerButton } from './picker-button'

const PickerDialog = dynamic(() => import('./picker-dialog').then((module) => module.PickerDialog))

/** Each cluster keeps a colour of its own, so that production never looks like staging. */
export function clusterColour(name: string): string {
  const hue = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0) * 47) % 360, 0)
  return `oklch(0.66 0.16 ${hue})`
}

export function ClusterPicker(): ReactNode {
  const { cluster, clusters } = usePortal()
  const [open, setOpen] = useState(false)
  // An app's page means nothing on another cluster.
  const path = usePathname().replace(/^\/(apps|namespaces)\/.*/, '/')
  return (
    <>
      <PickerButton
        name="Cluster"
        value={cluster}
        className="shrink-0 max-md:max-w-[55%]"
        onClick={clusters.length > 1 || cluster !== clusters[0] ? () => setOpen(true) : undefined}
      >
        <span aria-hidden className="size-2.5 shrink-0 rounded-sm" style={{ background: clusterColour(cluster) }} />
      </PickerButton>
      {open && (
        <PickerDialog
          title="Cluster"
          names={clusters}
          current={cluster}
          // eslint-disable-next-line @next/next/no-location-assign-relative-destination -- no state may outlive a switch
          onPick={(name) => location.assign(`${path}?${new URLSearchParams({ cluster: name })}`)}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  )
}
