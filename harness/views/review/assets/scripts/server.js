// Requests to the review server, with the token of its link.

const GONE =
  "The server has stopped. All that was shown as saved is on disk. " +
  "Start it again and open the link that it prints, in this tab or another.";
const [UNAUTHORISED, BEING_REPLACED] = [401, 503];
const RETRIES = { most: 20, pauseMs: 500 };

class Refusal extends Error {
  constructor(message, isGone = false) {
    super(message);
    this.isGone = isGone;
  }
}

// All tabs share the token, so the one that a restart opens revives the others.
function keepToken(address) {
  const token = address.get("token");
  if (token) localStorage.setItem("token", token);
  return Boolean(token);
}

async function request(path, { query = {}, body, signal } = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value != null));
  const posting = body && { method: "POST", body: JSON.stringify(body) };
  const headers = {
    Authorization: `Bearer ${localStorage.getItem("token")}`,
    "Content-Type": "application/json",
  };
  for (let tries = 1; ; tries++) {
    const response = await fetch(`/api/${path}?${given}`, { headers, signal, ...posting }).catch(unanswered);
    if (response.ok) return response;

    if (response.status !== BEING_REPLACED || tries === RETRIES.most) {
      const { error } = await response.json().catch(() => ({}));
      throw new Refusal(
        error ?? `The server failed (${response.status}). Its terminal says why.`,
        response.status === UNAUTHORISED,
      );
    }
    await new Promise((resolve) => setTimeout(resolve, RETRIES.pauseMs));
  }
}

function unanswered(error) {
  throw error.name === "AbortError" ? error : new Refusal(GONE, true);
}

const ask = async (path, options) => (await request(path, options)).json().catch(unanswered);
