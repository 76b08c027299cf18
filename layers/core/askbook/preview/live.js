// Reloads the page when its source has been published again, and shows why if it could not be.
(() => {
  const { revision } = document.currentScript.dataset;
  const banner = document.createElement("div");
  banner.id = "askbook-problem";
  banner.role = "alert";
  banner.style.cssText = `position: fixed; inset: auto 0 0; cursor: pointer; z-index: 2147483647; max-height: 40vh; overflow: auto;
    padding: 12px 16px; background: #8a1c1c; color: #fff; font: 14px/1.5 system-ui, sans-serif; white-space: pre-wrap;
    overflow-wrap: anywhere`;

  banner.title = "Click to close";
  banner.tabIndex = 0;
  banner.onclick = banner.onkeydown = (event) => event.key !== "Tab" && (banner.hidden = true);

  async function check() {
    try {
      const status = await (await fetch("/_askbook/status")).json();
      if (status.revision !== revision) return location.reload();
      if (banner.textContent !== status.problem) Object.assign(banner, { textContent: status.problem, hidden: false });
      if (!status.problem) banner.remove();
      else if (!banner.isConnected) document.body.append(banner);
    } catch {
      // The server is restarting, or the reader is signed out.
    }
    setTimeout(check, document.hidden ? 5000 : 1000);
  }

  // A built site's files, and the status, are asked for with no header. In a frame only a partitioned cookie is sent.
  addEventListener("askbook:signed-in", ({ detail: credential }) => {
    const reach = window === top ? "SameSite=Lax" : "SameSite=None; Partitioned";
    const isSecure = window !== top || location.protocol === "https:";
    if (credential) document.cookie = `askbook-credential=${encodeURIComponent(credential)}; Path=/; ${reach}${isSecure ? "; Secure" : ""}`;
  });
  check();
})();
