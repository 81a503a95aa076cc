/** What anyone who connects to a host learns of its certificate. */
export interface CertificateInfo {
  /** Its DNS names. Browsers ignore the common name. */
  hosts: string[]
  notBefore: string
  notAfter: string
  issuer: string
  selfSigned: boolean
  /** How the private key that was given with it stands to it. */
  key?: 'fits' | 'other' | 'unreadable'
}

/** Of the first certificate in a PEM text; undefined if there is none. The engine supplies it, since it takes OpenSSL. */
export type InspectCertificate = (certificate: string, key?: string) => CertificateInfo | undefined
