import { Download } from 'lucide-react'
import type { ReactNode } from 'react'
import { QuotaMeters } from '@/components/namespaces/quota-meters'
import { buttonClass } from '@/components/ui/button'
import { CodeBlock } from '@/components/ui/code-block'
import { Disclosure } from '@/components/ui/disclosure'
import { type DeployDetails, manifestsText } from '@/lib/core/features/deploy/details'
import type { Review } from '@/lib/core/model/review'

/** What only a deploy's review has: the quota before and after, and the manifests. */
export function DeploySummary({ review, env }: { review: Review; env?: Record<string, string> }): ReactNode {
  const { quota, manifests } = review.details as unknown as DeployDetails
  const text = manifestsText(manifests, env)
  return (
    <>
      {quota.length > 0 && (
        <div className="flex flex-col gap-2 rounded-md border px-3 pt-2 pb-3">
          <h3 className="font-medium">Quota, before and after</h3>
          <QuotaMeters rows={quota} />
        </div>
      )}
      <div className="relative">
        <Disclosure summary="Manifests">
          <CodeBlock text={manifestsText(manifests)} label="manifests" />
        </Disclosure>
        <a
          download={`${review.owners[0]?.name}.yaml`}
          href={`data:application/yaml,${encodeURIComponent(text)}`}
          className={`${buttonClass({ small: true })} absolute top-0 right-0`}
        >
          <Download aria-hidden className="size-3.5" /> Download manifests
        </a>
      </div>
    </>
  )
}
