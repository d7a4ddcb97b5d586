// What the pages do better with a script. Each of them works without it.

const POLL_MILLISECONDS = 1500;

/** Keeps the parts marked `data-live` up to date for as long as the page has a `data-pending`. */
async function followProgress() {
  while (document.querySelector("[data-pending]")) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    const html = await fetch(location.pathname)
      .then((response) => (response.ok ? response.text() : ""))
      // The server may be restarting, and the next turn asks again.
      .catch(() => "");
    const fresh = new DOMParser().parseFromString(html, "text/html");
    for (const part of document.querySelectorAll("[data-live]")) {
      const replacement = fresh.getElementById(part.id);
      if (replacement && replacement.innerHTML !== part.innerHTML) update(part, replacement);
    }
    fillInAddresses();
  }
}

/**
 * @param {Element} part
 * @param {Element} replacement
 */
function update(part, replacement) {
  const focused = part.contains(document.activeElement) ? document.activeElement : null;
  part.replaceChildren(...replacement.childNodes);
  if (focused && focused !== part) {
    const isSame = (/** @type {Element} */ link) =>
      link.getAttribute("href") === focused.getAttribute("href");
    const successor = [...part.querySelectorAll("a")].find(isSame) ?? part;
    if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
  }
}

/** Behind a proxy, only the browser knows the site's address. */
function fillInAddresses() {
  for (const element of document.querySelectorAll("[data-site]")) {
    const address = new URL(element.getAttribute("data-site") ?? "", location.href);
    if (address.protocol !== "file:") element.textContent = address.href.replace(/\/$/, "");
  }
}

/**
 * Sends the form without leaving it, so that a refusal keeps the file and the token.
 * @param {HTMLFormElement} form
 */
function sendInPlace(form) {
  const button = form.querySelector("button");
  const meter = form.querySelector("progress");
  const problem = document.getElementById("problem");
  if (!button || !meter || !problem) return;

  /** @param {Element | null | undefined} answer The server's own version of `problem`. */
  const showProblem = (answer) => {
    const notice = document.createElement("p");
    notice.className = "notice bad";
    notice.textContent =
      "The server could not be reached, or did not take the file. Please try again.";
    problem.replaceChildren(...(answer?.firstElementChild ? answer.childNodes : [notice]));
    const field = problem.firstElementChild?.getAttribute("data-field");
    for (const control of form.querySelectorAll("[name]")) {
      control.ariaInvalid = control.getAttribute("name") === field ? "true" : null;
    }
    const culprit = form.querySelector("[aria-invalid]");
    if (culprit instanceof HTMLElement) culprit.focus();
    problem.scrollIntoView({ block: "nearest" });
  };
  /** @param {boolean} isSending */
  const setSending = (isSending) => {
    // A disabled button would lose the focus.
    button.ariaDisabled = String(isSending);
    button.textContent = isSending ? "Uploading…" : "Submit";
    meter.hidden = !isSending;
  };

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (button.ariaDisabled === "true") return;
    setSending(true);
    const request = new XMLHttpRequest();
    request.open("POST", form.action);
    request.responseType = "document";
    request.upload.onprogress = ({ loaded, total }) => (meter.value = loaded / total);
    request.onloadend = () => {
      if (request.status === 200) {
        location.assign(request.responseURL.replace(/\?again.*/, "#entered-before"));
      } else {
        setSending(false);
        showProblem(request.responseXML?.getElementById("problem"));
      }
    };
    request.send(new FormData(form));
  });
  // The Back button may bring the page back as it was left.
  addEventListener("pageshow", () => setSending(false));
}

const upload = document.getElementById("upload");
if (upload instanceof HTMLFormElement) sendInPlace(upload);
fillInAddresses();
followProgress();
