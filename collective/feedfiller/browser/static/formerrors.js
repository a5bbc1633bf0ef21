// Opens the tab of a form that has the first error. Plone makes the tabs after the page has loaded.
function showError() {
  const fieldset = document.querySelector("form .field.error")?.closest(".autotoc-section");
  const tabs = fieldset?.closest("form").querySelectorAll(".autotoc-nav a");
  if (!tabs?.length) return;
  observer.disconnect();
  const place = [...fieldset.closest("form").querySelectorAll(".autotoc-section")].indexOf(fieldset);
  setTimeout(() => tabs[place]?.click());
}

const observer = new MutationObserver(showError);
observer.observe(document.body, { childList: true, subtree: true, attributeFilter: ["class"] });
showError();
