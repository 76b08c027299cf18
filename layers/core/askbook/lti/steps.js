// The steps of a launch that only the browser can take.

const form = document.querySelector("form");
const task = JSON.parse(form.dataset.task);

// LTI's platform storage: the LMS's page keeps a value for its frame. Canvas's phone apps offer it and never reply.
function askPlatform(subject, seconds, value) {
  const { target, origin, key } = task.storage;
  return new Promise((resolve) => {
    addEventListener("message", ({ data, origin: sender }) => {
      if (sender === origin && data?.subject === `${subject}.response` && data.message_id === key) {
        resolve(data.error ? undefined : data);
      }
    });
    const frame = target === "_parent" ? parent : parent.frames[target];
    frame.postMessage({ subject, message_id: key, key, value }, origin);
    setTimeout(resolve, seconds * 1000);
  }).catch(() => undefined);
}

function keepsCookies() {
  document.cookie = "askbook-probe=1; Max-Age=10; Secure; SameSite=None; Partitioned";
  return document.cookie.includes("askbook-probe=");
}

if (task.login) {
  if (parent === window || (task.storage && (await askPlatform("lti.put_data", 2, task.proof))) || keepsCookies()) {
    location.replace(task.login);
  } else {
    form.target = "_blank";
    form.hidden = false;
  }
} else {
  if (task.storage) form.elements.proof.value = (await askPlatform("lti.get_data", 10))?.value ?? "";
  form.submit();
}
