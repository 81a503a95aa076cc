'use client'

import { type ReactNode, useState } from 'react'
import { Button } from '@/components/ui/button'
import { Dialog } from '@/components/ui/dialog'
import { Field, TextArea } from '@/components/ui/fields'
import { Notice } from '@/components/ui/notice'
import { usePortal } from '@/lib/client/portal'
import type { Imported } from '@/lib/core/features/autoscaling/formats/checked'
import { checkFileSize } from '@/lib/core/model/files'
import { hpaSpec, type Spec } from '@/lib/core/features/autoscaling/spec'
import { describeSpec } from '@/lib/core/features/autoscaling/words'
import { nameOf, type ObjectRef } from '@/lib/core/model/objects'
import { errorMessage, type ProblemData } from '@/lib/core/model/problem'
import { FileButton } from './file-button'

interface Props {
  workload: ObjectRef
  onImport(spec: Spec): void
  onClose(): void
}

export function ImportDialog({ workload, onImport, onClose }: Props): ReactNode {
  const { cluster } = usePortal()
  const [text, setText] = useState('')
  const [busy, setBusy] = useState(false)
  const [reply, setReply] = useState<Partial<Imported> & { error?: Pick<ProblemData, 'message'> }>({})

  async function read(file: Blob): Promise<void> {
    setBusy(true)
    setReply({})
    try {
      checkFileSize(file.size)
      const response = await fetch(`/api/v1/autoscalers/import?${new URLSearchParams({ cluster })}`, {
        method: 'POST',
        body: file,
      })
      setReply(await response.json())
    } catch (error) {
      setReply({ error: { message: errorMessage(error) } })
    }
    setBusy(false)
  }

  return (
    <Dialog title="Import a policy" onClose={onClose}>
      <Field
        label="YAML, JSON, Terraform or tfvars"
        hint="Up to 1 MiB. It only fills the form: nothing is written until you apply."
      >
        {(wiring) => (
          <TextArea
            {...wiring}
            data-autofocus
            rows={8}
            wrap="off"
            value={text}
            readOnly={busy}
            onChange={({ target }) => {
              setText(target.value)
              setReply({})
            }}
            className="font-mono text-xs leading-5"
          />
        )}
      </Field>
      <div className="flex gap-2">
        <Button disabled={busy || !text.trim()} onClick={() => read(new Blob([text]))}>
          {busy ? 'Reading…' : 'Read the text'}
        </Button>
        <FileButton label="Choose a file" onFile={read} />
      </div>
      {reply.error && <Notice tone="bad">{reply.error.message}</Notice>}
      {reply.warnings?.slice(0, 50).map(({ message }, index) => (
        <Notice key={index} tone="warn">
          {message}
        </Notice>
      ))}
      {reply.autoscalers?.map((found, index) => {
        const aim = nameOf(found.spec.scaleTargetRef)
        const dropped = (['labels', 'annotations'] as const).flatMap((part) => {
          const keys = Object.keys(found.metadata[part] ?? {})
          return keys.length > 0 ? `${part} ${keys.join(', ')}` : []
        })
        return (
          <div key={index} className="flex items-center gap-3 rounded-md border px-3 py-2">
            <div className="min-w-0 flex-1 wrap-anywhere">
              <p className="font-medium">
                {found.metadata.name}: {describeSpec(found.spec)}
              </p>
              {aim !== nameOf(workload) && (
                <p className="text-xs text-muted">
                  Written for {aim}; here it would scale {nameOf(workload)}.
                </p>
              )}
              {dropped.length > 0 && (
                <p className="text-xs text-warn">
                  Only the policy is taken. Left out: {dropped.join('; ')}. If a metrics adapter reads them, set them on
                  the autoscaler yourself.
                </p>
              )}
            </div>
            <Button
              variant="primary"
              onClick={() => {
                onImport(hpaSpec(found))
                onClose()
              }}
            >
              Use this policy
            </Button>
          </div>
        )
      })}
    </Dialog>
  )
}
