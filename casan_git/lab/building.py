"""Build and remove guest images."""

import os
import shutil
from collections.abc import Collection
from contextlib import ExitStack

from casan_git.lab.backends.images import Image, cached_images, image_folder
from casan_git.lab.backends.interface import backend
from casan_git.lab.profiles import toolchain_table
from casan_git.model.errors import CasanError
from casan_git.model.files import locked
from casan_git.model.times import now


def build_image(name: str, toolchains: Collection[str], again: bool = False) -> Image:
    require_needs(name, "run", "build")
    table, folder = toolchain_table(), image_folder(name, set(toolchains))
    os.makedirs(os.path.dirname(folder), exist_ok=True)
    with locked(folder + ".lock"):
        if not again and (cached := next((image for image in cached_images() if image.folder == folder), None)):
            return cached
        remove_image(name, folder)
        os.mkdir(folder)
        packages = [*table.base, *(package for one in toolchains for package in table.packages[one])]
        with ExitStack() as on_failure:
            on_failure.callback(shutil.rmtree, folder)
            image = Image(name, tuple(sorted(set(toolchains))), backend(name).build(folder, packages), now(), folder)
            image.save()
            on_failure.pop_all()
    return image


def remove_image(name: str, folder: str) -> None:
    if os.path.isdir(folder):
        backend(name).discard(folder)
        shutil.rmtree(folder)


def require_needs(name: str, *purposes: str) -> None:
    if unmet := [need for need in backend(name).needs() if not need.met and need.purpose in purposes]:
        lacking = ", ".join(need.what for need in unmet)
        raise CasanError(f"The {name} back end needs {lacking}.", "\n".join(need.fix for need in unmet))
