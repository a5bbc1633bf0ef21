// Posts an action to one of our views, and gives its JSON.
export async function post(url, token, action, fields = {}) {
  const address = new URL(url);
  // Zope reads a POST's fields from its body.
  const body = new URLSearchParams({ ...Object.fromEntries(address.searchParams), ...fields, action });
  address.search = "";
  const response = await fetch(address, { method: "POST", body, keepalive: String(body).length < 10000, headers: { "X-CSRF-TOKEN": token } });
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}
