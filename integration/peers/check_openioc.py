"""Check OpenIOC files against the XSD, the list of terms and Mandiant's ioc_writer.

    check_openioc.py SPECS VERSION FILE...
"""

import re
import sys
from pathlib import Path

from ioc_writer import ioc_api
from ioc_writer.managers.upgrade_10 import UpgradeManager
from lxml import etree


def loaded_items(path: str, version: str) -> int:
    """Return how many items ioc_writer sees. It reads 1.0 by converting it."""
    if version == "1.1":
        ioc = ioc_api.IOC(path)
    else:
        manager = UpgradeManager()
        if manager.insert(path) or manager.convert_to_11():
            sys.exit(f"{path}: ioc_writer cannot convert it")
        (ioc,) = manager.iocs_11.values()
    return len(ioc.top_level_indicator.xpath(".//IndicatorItem"))


def main() -> None:
    specs, version = Path(sys.argv[1]), sys.argv[2]
    schema = etree.XMLSchema(etree.parse(specs / f"openioc-{version}.xsd"))
    terms = dict(re.findall(r'text="([^"]+)" display-type="([^"]+)"', (specs / "current.iocterms").read_text(encoding="utf-8")))
    for path in sys.argv[3:]:
        tree = etree.parse(path)
        schema.assertValid(tree)
        ids, items = tree.xpath("//@id"), tree.findall(".//{*}IndicatorItem")
        if len(ids) != len(set(ids)) or not set(tree.xpath("//@ref-id")) <= set(ids):
            sys.exit(f"{path}: an id is repeated or dangles")
        for context, content, *_ in items:
            if terms.get(context.get("search")) != content.get("type"):
                sys.exit(f"{path}: {context.get('search')} is no term of the type {content.get('type')}")
        if loaded_items(path, version) != len(items):
            sys.exit(f"{path}: ioc_writer lost items")


if __name__ == "__main__":
    main()
