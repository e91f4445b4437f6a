// The REST API. EventSource cannot send a bearer token, so a watch is read with fetch.

export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

async function request(path, signal) {
  const token = sessionStorage.getItem("token");
  // A header cannot hold anything else, and no token does.
  const headers = token && /^[!-~]+$/.test(token) ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(`v1/${path}`, { headers, signal, cache: "no-store" });
  if (!response.ok) throw new Refusal(response.status, (await response.json()).detail);
  return response;
}

export async function listNetworks(signal) {
  const ids = [];
  for (let query = ""; ;) {
    const page = await (await request(`networks?page_size=1000${query}`, signal)).json();
    ids.push(...page.networks.map((network) => network.id));
    if (!page.next_page_token) return ids;
    query = `&page_token=${encodeURIComponent(page.next_page_token)}`;
  }
}

export async function getNetwork(id, signal) {
  return (await request(`networks/${encodeURIComponent(id)}`, signal)).json();
}

/** Yields the current plan, then each new one, until the stream ends. */
export async function* watch(id, signal) {
  const response = await request(`networks/${encodeURIComponent(id)}/watch`, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk; !(chunk = await reader.read()).done;) {
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines) {
      const plan = line.startsWith("data:") && JSON.parse(line.slice(5)).plan;
      if (plan) yield plan;
    }
  }
}
