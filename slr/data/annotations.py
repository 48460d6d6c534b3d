"""Pictures labelled for a detector, as Roboflow and LabelImg export them. Only the classes are read, not the boxes."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from slr.data.metadata import Finder, files_in
from slr.data.notes import note, some
from slr.data.samples import Sample
from slr.data.tables import read_rows
from slr.data.tree import Folder
from slr.errors import DataError

Marks = Iterator[tuple[Path, str]]  # a picture, and a class in it


def read_annotated(folder: Folder) -> list[Sample]:
    """Nothing, for a folder without annotations."""
    classes = defaultdict(set)
    for reader in (_tables, _coco, _yolo, _voc):
        try:
            for file, name in reader(folder):
                classes[file].add(name)
        except (OSError, LookupError, TypeError, ValueError, ElementTree.ParseError) as error:
            raise DataError(f"{folder.path}: its annotations cannot be read ({error!r})") from error
        if classes:
            break
    else:
        return []
    if unclear := [file.name for file in folder.files if len(classes.get(file, ())) != 1]:
        note(f"{folder.path}: leaving out pictures that are marked with no class or several: {some(unclear, 3)}.")
    return [Sample(file, min(names), split="train") for file, names in sorted(classes.items()) if len(names) == 1]


def _tables(folder: Folder) -> Marks:
    finder = Finder(folder.path)
    for table in files_in(folder.path, r"_annotations\.csv"):
        for where, row in read_rows(table, "file_name", "class"):
            yield finder.find(row["file_name"], where), row["class"]
    for table in files_in(folder.path, r"_classes\.csv"):  # a column of 0 and 1 for each class
        for where, row in read_rows(table, "file_name", as_written=True):
            file = finder.find(row.pop("file_name"), where)
            yield from ((file, name) for name, value in row.items() if float(value.replace(",", ".") or 0))


def _coco(folder: Folder) -> Marks:
    finder = Finder(folder.path)
    for file in files_in(folder.path, r".*\.coco\.json"):
        stored = json.loads(file.read_bytes())
        pictures = {image["id"]: image["file_name"] for image in stored["images"]}
        names = {category["id"]: category["name"] for category in stored["categories"]}
        for box in stored["annotations"]:
            yield finder.find(pictures[box["image_id"]], str(file)), names[box["category_id"]]
    for file in files_in(folder.path, r".*\.createml\.json"):
        for picture in json.loads(file.read_bytes()):
            yield from ((finder.find(picture["image"], str(file)), box["label"]) for box in picture["annotations"])


def _yolo(folder: Folder) -> Marks:
    """SPLIT/images with SPLIT/labels, images/SPLIT with labels/SPLIT, or each picture beside its text file."""
    pictures = next((inner for inner in folder.filled if inner.name == "images"), folder)
    parts = pictures.path.parts
    twin = Path(*parts[:-2], *("labels" if part == "images" else part for part in parts[-2:]))
    texts = {file: text for file in pictures.loose if (text := twin / f"{file.stem}.txt").is_file()}
    names = _yolo_names(twin) if texts else {}
    if not names and texts and twin != pictures.path:
        raise DataError(f"{twin}: these YOLO labels need the data.yaml or classes.txt that names their classes")
    for file, text in texts.items() if names else ():
        for line in filter(str.strip, text.read_text(encoding="utf-8-sig").splitlines()):
            yield file, names[int(line.split()[0])]


def _yolo_names(labels: Path) -> dict[int, str]:
    import yaml

    for place in [labels.resolve(), *labels.resolve().parents][:3]:
        for file in files_in(place, r"classes\.txt|_darknet\.labels|data(set)?\.ya?ml"):
            text = file.read_text(encoding="utf-8-sig")
            try:
                # This loader keeps text as text; others read the signs yes and no as booleans.
                names = yaml.load(text, yaml.BaseLoader)["names"] if "ml" in file.suffix else text.splitlines()
            except yaml.YAMLError as error:
                raise DataError(f"{file}: not readable YAML ({error})") from error
            return {int(at): name for at, name in (names.items() if isinstance(names, dict) else enumerate(names))}
    return {}


def _voc(folder: Folder) -> Marks:
    stems = {file.stem: file for file in files_in(folder.path, r".*\.xml")}
    for file in folder.loose:
        if file.stem in stems:
            names = ElementTree.parse(stems[file.stem]).findall("object/name")
            yield from ((file, name.text) for name in names if name.text)
