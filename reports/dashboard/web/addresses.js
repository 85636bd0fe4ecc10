// All that a page shows follows from the part of its address after "#", so any page can be shared,
// from a daemon or in a saved file.

function parameters(query) {
  return new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
}

const address = (page, query = {}) => `#/${page}?${parameters(query)}`.replace(/\?$/, "");

function currentAddress() {
  const [, page, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { page, query: Object.fromEntries(new URLSearchParams(query)) };
}

const problemLink = (target, problem) =>
  link(address("problem", { target, problem }), code(problem));

// A form whose fields become parameters of a page.
function addressForm(page, query, ...children) {
  const onsubmit = ({ target: form }) => {
    location.hash = address(page, { ...query, ...Object.fromEntries(new FormData(form)) });
  };
  return html("form", { onsubmit }, children);
}
