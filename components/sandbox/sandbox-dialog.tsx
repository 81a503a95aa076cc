'use client'

import { type ReactNode, useState } from 'react'
import { Button } from '@/components/ui/button'
import { Dialog } from '@/components/ui/dialog'
import { Field, Select } from '@/components/ui/fields'
import { Notice } from '@/components/ui/notice'
import { delivered, usePortal } from '@/lib/client/portal'
import { useView } from '@/lib/client/use-topic'
import { DIALS_CONFIG_MAP, SANDBOX_NAMESPACE, SANDBOX_VERSIONS } from '@/lib/core/features/sandbox/dials'

type Version = (typeof SANDBOX_VERSIONS)[number]

const BOARD = { kind: 'configmap', namespace: SANDBOX_NAMESPACE, name: DIALS_CONFIG_MAP }

function VersionDial(): ReactNode {
  const { cluster, actions, readOnly } = usePortal()
  const { value } = useView('dials', BOARD)
  const [chosen, setChosen] = useState<Version>()
  const [asked, setAsked] = useState<{ version: Version; error?: string }>()
  const error = asked?.error ?? value?.versionError
  const pending = asked && !error && asked.version !== value?.version

  async function turn(version: Version): Promise<void> {
    setAsked({ version, error: (await delivered(actions.turnDial(cluster, { version }))).error?.message })
  }

  return (
    <>
      <Field
        label="Kubernetes version"
        hint="Switching starts a fresh cluster: all that you changed in this one is lost."
        error={error}
      >
        {(wiring) => (
          <div className="flex gap-2">
            <Select
              {...wiring}
              value={chosen ?? value?.version ?? ''}
              disabled={!value?.allowed || readOnly}
              onChange={({ target }) => setChosen(target.value as Version)}
            >
              {SANDBOX_VERSIONS.map((version) => (
                <option key={version}>{version}</option>
              ))}
            </Select>
            <Button disabled={!chosen || chosen === value?.version || pending} onClick={() => chosen && turn(chosen)}>
              Switch
            </Button>
          </div>
        )}
      </Field>
      {pending && (
        <Notice role="status">Starting Kubernetes {asked.version}. A version’s first use downloads it.</Notice>
      )}
    </>
  )
}

export function SandboxDialog({ onClose }: { onClose(): void }): ReactNode {
  return (
    <Dialog title="About the sandbox" onClose={onClose}>
      <dl className="grid gap-4 sm:grid-cols-2">
        <div>
          <dt className="font-medium">Real</dt>
          <dd className="text-muted">
            etcd, the API server, the controller manager and the scheduler. So validation, RBAC, quotas, rollouts and
            autoscaling are Kubernetes’ own.
          </dd>
        </div>
        <div>
          <dt className="font-medium">Simulated</dt>
          <dd className="text-muted">
            The kubelet, logs, metrics, the load balancer, the router, and the AWX, Tower, NooBaa and KEDA operators. No
            container runs, and no address answers.
          </dd>
        </div>
      </dl>
      <VersionDial />
    </Dialog>
  )
}
