import type { Owner } from '@/lib/core/model/owner'

// The provider leaves no label. Its typed resources write as HashiCorp, and kubernetes_manifest as Terraform.
const MANAGERS = ['HashiCorp', 'Terraform']

export const terraform: Owner = {
  claim({ metadata }) {
    if (!metadata.managedFields?.some(({ manager = '' }) => MANAGERS.includes(manager))) return undefined
    const consequence = 'The next terraform apply puts its own value back. To make this last, change the .tf file.'
    return { code: 'terraform', kind: 'Terraform resource', name: metadata.name, consequence, language: 'hcl' }
  },
}
