// Runs a sandbox without the portal: npx tsx sandbox/cli.ts DIR
import { Option, program } from 'commander'
import { SANDBOX_VERSIONS } from '@/lib/core/features/sandbox/dials'
import { errorMessage } from '@/lib/core/model/problem'
import { type SandboxOptions, startSandbox } from './start'

await program
  .name('sandbox')
  .argument('<dir>', 'folder for the kubeconfig, logs and data')
  .addOption(new Option('--version <version>', 'Kubernetes version').choices(SANDBOX_VERSIONS))
  .addOption(new Option('--pace <pace>', 'how quickly pods and operators act').choices(['real', 'fast']))
  .option('--crds <files...>', "CRD files that replace the sandbox's own")
  .option('--no-seed', 'leave out the example apps')
  .option('--no-stand-ins', 'run the control plane alone')
  .action(async (dir: string, options: Omit<SandboxOptions, 'dir'>) => {
    const sandbox = await startSandbox({ ...options, dir, onProgress: console.log })
    console.log(`Ready (process ${process.pid}). Ctrl-C stops it.\nexport KUBECONFIG=${sandbox.kubeconfig}`)
  })
  .parseAsync()
  .catch((error: unknown) => program.error(errorMessage(error)))
