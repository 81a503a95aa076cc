import { createPrivateKey, X509Certificate } from 'node:crypto'
import type { CertificateInfo } from '@/lib/core/model/x509'

function checkKey(certificate: X509Certificate, key: string): CertificateInfo['key'] {
  try {
    // Without a passphrase, OpenSSL may prompt for one.
    return certificate.checkPrivateKey(createPrivateKey({ key, passphrase: '' })) ? 'fits' : 'other'
  } catch {
    return 'unreadable'
  }
}

export function inspectCertificate(pem: string, key?: string): CertificateInfo | undefined {
  try {
    const certificate = new X509Certificate(pem)
    const { subjectAltName = '', issuer = '', validFrom, validTo, publicKey } = certificate
    return {
      hosts: subjectAltName.split(', ').flatMap((name) => /^DNS:([^"]+)$/.exec(name)?.[1]?.toLowerCase() ?? []),
      notBefore: new Date(validFrom).toISOString(),
      notAfter: new Date(validTo).toISOString(),
      issuer: /^CN=(.*)$/m.exec(issuer)?.[1] ?? issuer.replaceAll('\n', ', '),
      selfSigned: certificate.verify(publicKey),
      key: key === undefined ? undefined : checkKey(certificate, key),
    }
  } catch {
    return undefined
  }
}
