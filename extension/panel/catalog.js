// The server's providers and the person's preferences, which the chat and Settings both show.
import { api } from "./api.js";
import { render } from "./model.js";
import { sentence } from "./text.js";

/**
 * @typedef {{ name: string, label: string, ready: boolean, reason: string, models: string[], default: string, automatic: boolean }} Provider
 * @typedef {{ provider: string, model: string, systemPrompt: string, approve: string, workspace: string }} Preferences
 */

export const catalog = {
  /** @type {Provider[] | undefined} */
  providers: undefined,
  /** @type {Preferences | undefined} */
  preferences: undefined,
  /** @type {Preferences | undefined} */
  defaults: undefined,
  problem: "",
};

/** Each part is drawn as it comes: listing models may have to wait for a provider. */
export function loadCatalog() {
  catalog.problem = "";
  return Promise.all(
    ["preferences", "providers"].map(async (path) => {
      const { result, error } = await api("GET", path);
      Object.assign(catalog, result);
      if (error) catalog.problem = sentence(error.message);
      render();
    }),
  );
}

/** @param {Preferences} preferences */
export async function savePreferences(preferences) {
  const reply = await api("PUT", "preferences", { body: preferences });
  Object.assign(catalog, reply.result);
  return reply;
}

/** @param {string} [name] Without one, the provider that the server would choose. */
export function providerFor(name) {
  const wanted = name || catalog.defaults?.provider;
  return catalog.providers?.find((provider) => (wanted ? provider.name === wanted : provider.automatic));
}
