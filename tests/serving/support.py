"""A real server, and ways to talk to it and to its page."""

import io
import threading
from contextlib import contextmanager

import httpx

from rezeptwerk.serving.model_holder import ModelHolder
from rezeptwerk.serving.server import create_server, listen
from rezeptwerk.serving.site import Site

MAX_BYTES = 200_000
SHADE = "[...shade.getContext('2d').getImageData(0, 0, 2, 2).data].filter((_, place) => place % 4 == 3)"
LIGHTS = "[...ingredients.children].map(item => Number(item.style.getPropertyValue('--light')))"


@contextmanager
def serving(home, *, reports=False, browser=False, max_bytes=MAX_BYTES):
    site = Site(home, has_browser=browser, has_reports=reports or browser)
    with listen("127.0.0.1", 0) as listener:
        server = create_server(site, ModelHolder(home, None, "cpu"), listener, max_bytes)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


def encoded(image, style, **options):
    file = io.BytesIO()
    image.save(file, style, **options)
    return file.getvalue()


def post(app, content, **fields):
    return app.post("/api/recipe", files={"photo": ("dish.jpg", content)}, data=fields)


def upload(page, content):
    page.get_by_label("Photo of a dish").set_input_files(
        {"name": "dish.jpg", "mimeType": "image/jpeg", "buffer": content}
    )
    page.get_by_role("button", name="Write the recipe").click()
