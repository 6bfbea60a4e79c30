"""Starts Chromium so that a new window is cheap."""

# Each new window would build these pages for its address bar, which takes as long as the rest.
UNUSED = "WebUIOmniboxPopup,WebUIOmniboxAimPopup"
FLAG = "--disable-features="


def launch_chromium(playwright, program):
    # Only the last such flag counts, so ours repeats Playwright's, which keeps the browser quiet.
    plain = playwright.chromium.launch(executable_path=program, args=["--enable-automation"])
    words = plain.new_browser_cdp_session().send("Browser.getBrowserCommandLine")["arguments"]
    plain.close()
    theirs = next(word for word in words if word.startswith(FLAG))
    return playwright.chromium.launch(executable_path=program, args=[f"{theirs},{UNUSED}"])
