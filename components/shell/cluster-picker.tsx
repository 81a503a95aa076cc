'use client'

import dynamic from 'next/dynamic'
import { usePathname } from 'next/navigation'
import { type ReactNode, useState } from 'react'
import { usePortal } from '@/lib/client/portal'
import { PickerButton } from './picker-button'
import { FLEET_PAGES } from '@/lib/client/use-query'
import { ALL } from '@/lib/core/live/wire'
import { ClusterDot } from './cluster-tag'

const PickerDialog = dynamic(() => import('./picker-dialog').then((module) => module.PickerDialog))

export function ClusterPicker(): ReactNode {
  const { cluster, clusters } = usePortal()
  const [open, setOpen] = useState(false)
  // An app's page means nothing on another cluster.
  const path = usePathname().replace(/^\/(apps|namespaces)\/.*/, '/')
  return (
    <>
      <PickerButton
        name="Cluster"
        value={cluster === ALL ? 'All clusters' : cluster}
        className="shrink-0 max-md:max-w-[55%]"
        onClick={clusters.length > 1 || cluster !== clusters[0] ? () => setOpen(true) : undefined}
      >
        <ClusterDot />
      </PickerButton>
      {open && (
        <PickerDialog
          title="Cluster"
          names={clusters}
          none={clusters.length > 1 ? 'All clusters' : undefined}
          current={cluster === ALL ? '' : cluster}
          onPick={(name) =>
            // eslint-disable-next-line @next/next/no-location-assign-relative-destination -- no state may outlive a switch
            location.assign(
              `${name || FLEET_PAGES.includes(path) ? path : '/'}?${new URLSearchParams({ cluster: name || ALL })}`,
            )
          }
          onClose={() => setOpen(false)}
        />
      )}
    </>
  )
}
