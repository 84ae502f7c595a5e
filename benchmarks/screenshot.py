"""Takes the README's picture: a real run on the page of a running `aurora serve`.

aurora serve --source examples/handbook/docs
python -m benchmarks.screenshot http://127.0.0.1:7860 "What is the deposit for the Wren?"
"""

import io
import shutil
from pathlib import Path

import click
from PIL import Image
from playwright.sync_api import Browser, Playwright, sync_playwright

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "workbench.png"
MAX_BYTES = 300_000
# A time says nothing without its machine, which a picture cannot give.
_WITHOUT_SECONDS = r"note => note.textContent = note.textContent.replace(/, [\d,.]+ s$/, '')"


def launch(playwright: Playwright) -> Browser:
    """The Chromium on PATH, with its own background requests off."""
    off = ("gpu", "quic", "background-networking", "component-update", "sync")
    return playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=[f"--disable-{part}" for part in off]
    )


@click.command(help=__doc__)
@click.argument("url")
@click.argument("question")
@click.option("--preset", type=click.Choice(["paper", "auto"]), help="Default: the server's.")
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), default=PICTURE)
def main(url: str, question: str, preset: str | None, output: Path) -> None:
    with sync_playwright() as playwright, launch(playwright) as browser:
        page = browser.new_page(viewport={"width": 960, "height": 600}, device_scale_factor=1.5)
        page.goto(url)
        page.get_by_label("Question", exact=True).fill(question)
        if preset:
            page.get_by_role("radio", name=preset).check()
        page.get_by_role("button", name="Ask").click()
        page.locator("#outcome, #status .problem, #problem:not(:empty)").wait_for(timeout=0)
        status = " ".join(page.locator("#status, #problem").all_inner_texts()).strip()
        if not page.locator("#outcome").count():
            raise click.ClickException(status)
        if not page.locator("#quotes, #outcome blockquote:visible").count():
            for claim in page.locator(".claim summary").all()[-1:]:
                claim.dispatch_event("click")
        page.locator(".fact .note").last.evaluate(_WITHOUT_SECONDS)
        page.mouse.move(0, 0)
        picture = page.screenshot(full_page=True)
    output.parent.mkdir(parents=True, exist_ok=True)
    size = output.write_bytes(_shrink(picture))
    click.echo(f"{status}\nWrote {output} ({size // 1000} kB).")


def _shrink(png: bytes) -> bytes:
    image = Image.open(io.BytesIO(png)).convert("RGB")
    while len(png) >= MAX_BYTES:
        buffer = io.BytesIO()
        image.quantize(dither=Image.Dither.NONE).save(buffer, "PNG", optimize=True)
        png = buffer.getvalue()
        image = image.resize((image.width * 9 // 10, image.height * 9 // 10))
    return png


if __name__ == "__main__":
    main()
