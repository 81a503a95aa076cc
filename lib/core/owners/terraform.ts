import type { KubeObject } from '@/lib/core/model/objects'
import type { Owner } from '@/lib/core/model/owner'

// The provider leaves no label. Its typed resources write as HashiCorp, and kubernetes_manifest as Terraform.
const MANAGERS = ['HashiCorp', 'Terraform']

function isManaged({ managedFields }: KubeObject['metadata']): boolean {
  return Boolean(managedFields?.some(({ manager = '' }) => MANAGERS.includes(manager)))
}

export const terraform: Owner = {
  mark: ({ metadata }) => (isManaged(metadata) ? 'Terraform' : undefined),

  claim({ metadata }) {
    if (!isManaged(metadata)) return undefined
    const consequence = 'The next terraform apply puts its own value back. To make this last, change the .tf file.'
    return { code: 'terraform', kind: 'Terraform resource', name: metadata.name, consequence, language: 'hcl' }
  },
}
