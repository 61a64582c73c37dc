import {
  checkResourceAllowed,
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
  extractWWWAuthenticateParams,
} from '@modelcontextprotocol/client';
import type { Remote } from '../../platform/child.js';
import { clip } from '../../text/format.js';
import type { Environment } from '../../text/secrets.js';
import { HttpClient } from './http.js';

/** Reads the OAuth discovery documents as a host would, and says what they lack. It never signs in or registers. */
export async function readDiscovery(
  remote: Remote,
  env: Environment,
  refusal: Response,
): Promise<{ problems: string[]; needsClientId?: boolean }> {
  const http = new HttpClient(remote, env);
  const { resourceMetadataUrl } = extractWWWAuthenticateParams(refusal);
  try {
    const resource = await discoverOAuthProtectedResourceMetadata(
      remote.url,
      { resourceMetadataUrl },
      http.fetchDocument,
    ).catch(() => undefined);
    // Before protocol 2025-06-18, a server's own origin was its authorization server.
    const issuer = resource?.authorization_servers?.[0] ?? new URL(remote.url).origin;
    const server = await discoverAuthorizationServerMetadata(issuer, { fetchFn: http.fetchDocument }).catch(
      (error: Error) => error,
    );
    const isRead = server !== undefined && !(server instanceof Error);
    const problems = [
      !resource &&
        !isRead &&
        `there is no protected resource metadata at ${resourceMetadataUrl ?? '/.well-known/oauth-protected-resource'}`,
      resource &&
        !resource.authorization_servers?.length &&
        !isRead &&
        'its protected resource metadata names no authorization server',
      resource &&
        !checkResourceAllowed({ requestedResource: remote.url, configuredResource: resource.resource }) &&
        `its protected resource metadata is for another address, ${resource.resource}`,
      resource &&
        server === undefined &&
        `the authorization server ${issuer} has no metadata at /.well-known/oauth-authorization-server`,
      resource &&
        server instanceof Error &&
        `the metadata of the authorization server ${issuer} could not be used (${clip(server.message.replace(/\s+/g, ' '), 160)})`,
      isRead &&
        !server.code_challenge_methods_supported?.includes('S256') &&
        "the authorization server's metadata lacks S256 in code_challenge_methods_supported",
    ];
    return {
      problems: problems.filter((one) => typeof one === 'string'),
      needsClientId: isRead && !server.registration_endpoint && !server.client_id_metadata_document_supported,
    };
  } finally {
    http.close();
  }
}
