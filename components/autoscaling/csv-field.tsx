'use client'

import { type ReactNode, useState } from 'react'
import { Field, TextArea } from '@/components/ui/fields'
import { checkFileSize } from '@/lib/core/model/files'
import { errorMessage } from '@/lib/core/model/problem'
import { FileButton } from './file-button'

export function CsvField({
  text,
  error,
  onText,
}: {
  text: string
  error?: string
  onText(text: string): void
}): ReactNode {
  const [refusal, setRefusal] = useState<string>()

  function take(next: string): void {
    setRefusal(undefined)
    onText(next)
  }

  function read(file: File): void {
    try {
      checkFileSize(file.size)
      // Unlike file.text(), this honours the byte order mark of a spreadsheet's "Unicode text".
      const reader = new FileReader()
      reader.onload = () => take(String(reader.result))
      reader.onerror = () => setRefusal(`${file.name} cannot be read.`)
      reader.readAsText(file)
    } catch (problem) {
      setRefusal(errorMessage(problem))
    }
  }

  return (
    <div className="flex items-start gap-2 [&>button]:mt-5">
      <Field label="Time and value" error={refusal ?? error} className="flex-1">
        {(wiring) => (
          <TextArea
            {...wiring}
            rows={3}
            value={text}
            placeholder={'time,value\n0,120\n60,480'}
            onChange={({ target }) => take(target.value)}
            className="font-mono text-xs"
          />
        )}
      </Field>
      <FileButton label="Upload CSV" onFile={read} />
    </div>
  )
}
