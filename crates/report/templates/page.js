// Each figure saves from the page itself, so the page can be sent on without its folder.
for (const link of document.querySelectorAll("figure a[download]")) {
  const text = new XMLSerializer().serializeToString(link.closest("figure").querySelector("svg"));
  link.href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
}
