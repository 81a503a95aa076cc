'use client'

import { Download } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { buttonClass } from '@/components/ui/button'
import { CodeBlock } from '@/components/ui/code-block'
import { Dialog } from '@/components/ui/dialog'
import { Notice } from '@/components/ui/notice'
import { Segmented } from '@/components/ui/segmented'
import type { AutoscalerView } from '@/lib/core/features/autoscaling/autoscaling-view'
import { exportAutoscaler, type Format, FORMATS } from '@/lib/core/features/autoscaling/formats/export'
import type { Spec } from '@/lib/core/features/autoscaling/spec'

const FILES: Record<Format, { label: string; extension: string }> = {
  yaml: { label: 'YAML', extension: 'yaml' },
  terraform: { label: 'Terraform', extension: 'tf' },
  tfvars: { label: 'tfvars', extension: 'tfvars' },
}

export function ExportDialog({
  view,
  spec,
  onClose,
}: {
  view: AutoscalerView
  spec: Spec
  onClose(): void
}): ReactNode {
  const [format, setFormat] = useState<Format>('yaml')
  const {
    metadata,
    workload: { namespace, ...scaleTargetRef },
  } = view
  const { text, warnings } = exportAutoscaler(
    { apiVersion: 'autoscaling/v2', kind: 'HorizontalPodAutoscaler', metadata, spec: { scaleTargetRef, ...spec } },
    format,
  )
  return (
    <Dialog title="Export the policy" onClose={onClose}>
      <div className="flex flex-wrap justify-between gap-2">
        <Segmented
          label="Format"
          value={format}
          options={FORMATS.map((value) => ({ value, label: FILES[value].label }))}
          onChange={(next) => setFormat(next)}
        />
        <a
          download={`${metadata.name}-hpa.${FILES[format].extension}`}
          href={`data:application/octet-stream,${encodeURIComponent(text)}`}
          className={buttonClass()}
        >
          <Download aria-hidden className="size-3.5" /> Download
        </a>
      </div>
      {view.keeper && (
        <Notice>
          {view.keeper.name} makes the real autoscaler. This is the same policy as a plain HPA, for use elsewhere.
        </Notice>
      )}
      {warnings.map(({ message }, index) => (
        <Notice key={index} tone="warn">
          {message}
        </Notice>
      ))}
      <CodeBlock text={text} label={FILES[format].label} className="max-h-[50dvh]" />
    </Dialog>
  )
}
