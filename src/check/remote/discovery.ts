import {
  checkResourceAllowed,
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
  extractWWWAuthenticateParams,
} from '@modelcontextprotocol/client';
import { EVERY_SDK, TS2, TYPESCRIPT } from '../../conformance/objection.js';
import type { EventOf } from '../../model/events.js';
import type { Remote } from '../../platform/child.js';
import { clip } from '../../text/format.js';
import type { Environment } from '../../text/secrets.js';
import { HttpClient } from './http.js';

type Discovery = Omit<EventOf<'discovery'>, 'type' | 't'>;

/** Reads the OAuth discovery documents as a host would, and names the first step that is broken. It never signs in or registers. */
export async function readDiscovery(remote: Remote, env: Environment, refusal: Response): Promise<Discovery> {
  const http = new HttpClient(remote, env);
  try {
    return await walkSteps(remote, extractWWWAuthenticateParams(refusal).resourceMetadataUrl, http);
  } finally {
    http.close();
  }
}

async function walkSteps(
  { url, hasClientId }: Remote,
  resourceMetadataUrl: URL | undefined,
  { fetchDocument }: HttpClient,
): Promise<Discovery> {
  const resource = await discoverOAuthProtectedResourceMetadata(url, { resourceMetadataUrl }, fetchDocument).catch(
    () => undefined,
  );
  // Before protocol 2025-06-18, a server's own origin was its authorization server.
  const issuer = resource?.authorization_servers?.[0] ?? new URL(url).origin;
  const server = await discoverAuthorizationServerMetadata(issuer, {
    fetchFn: fetchDocument,
    skipIssuerValidation: true,
  }).catch((error: Error) => error);

  if (!server || server instanceof Error) {
    if (!resource)
      return {
        problem: `there is no protected resource metadata at ${resourceMetadataUrl ?? '/.well-known/oauth-protected-resource'}`,
      };
    if (!resource.authorization_servers?.length)
      return { problem: 'its protected resource metadata names no authorization server' };
    const reason = server
      ? `could not be used (${clip(server.message.replace(/\s+/g, ' '), 160)})`
      : 'is not at /.well-known/oauth-authorization-server';
    return { problem: `the metadata of the authorization server ${issuer} ${reason}` };
  }

  const needsClientId = !hasClientId && !server.registration_endpoint && !server.client_id_metadata_document_supported;
  const methods = server.code_challenge_methods_supported;
  const only = (problem: string, ...refusedBy: string[]): Discovery => ({ problem, refusedBy, needsClientId });
  if (resource && !checkResourceAllowed({ requestedResource: url, configuredResource: resource.resource }))
    return only(`its protected resource metadata is for another address, ${resource.resource}`, ...EVERY_SDK);
  if (methods && !methods.includes('S256'))
    return only('its authorization server does not offer PKCE with S256', ...TYPESCRIPT);
  if (server.issuer.replace(/\/$/, '') !== issuer.replace(/\/$/, ''))
    return only(`the metadata of ${issuer} names another issuer, ${server.issuer}`, TS2);
  // The specification has a client stop here, and both TypeScript SDKs go on.
  return methods
    ? { needsClientId }
    : only("its authorization server's metadata lacks code_challenge_methods_supported");
}
