"""Writes the driver's tables of commands, features, properties and formats from vk.xml.

Usage: generate_tables.py VK_XML OUTPUT_DIRECTORY
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, parse

# The driver has no commands or formats of later versions, except through extensions.
VERSION = 1.3
LEVELS = {
    "VkInstance": "instance",
    "VkPhysicalDevice": "physical_device",
    "VkDevice": "device",
    "VkQueue": "device",
    "VkCommandBuffer": "device",
}


def for_vulkan(elements: list[Element], attribute: str = "api") -> list[Element]:
    return [element for element in elements if "vulkan" in element.get(attribute, "vulkan").split(",")]


def text_of(element: Element, path: str) -> str:
    return element.findtext(path) or ""


class Registry:
    def __init__(self, path: Path) -> None:
        self.root = parse(path).getroot()
        self.commands = {
            command.get("name") or text_of(command, "proto/name"): command
            for command in for_vulkan(self.root.findall("commands/command"))
        }
        self.versions = [
            version
            for version in for_vulkan(self.root.findall("feature"))
            if float(version.attrib["number"]) <= VERSION
        ]
        self.extensions = [
            extension
            for extension in for_vulkan(self.root.findall("extensions/extension"), "supported")
            if extension.get("platform") in (None, "xcb", "xlib")
        ]

    def providers(self, kind: str) -> Iterator[tuple[str, Element]]:
        """Yields the name of each command or type, paired with each version or extension that has it."""
        for provider in self.versions + self.extensions:
            for required in for_vulkan(provider.findall("require")):
                for item in required.findall(kind):
                    yield item.attrib["name"], provider

    def definition(self, command: str) -> Element:
        alias = self.commands[command].get("alias")
        return self.definition(alias) if alias else self.commands[command]

    def structs_extending(self, base: str) -> Iterator[tuple[str, str, list[str]]]:
        """Yields the name, the sType and the members of each structure that may be chained to `base`."""
        provided = {name for name, _ in self.providers("type")}
        # Once an extension is promoted, its name for a structure is only an alias of the core's.
        provided |= {each.get("alias", "") for each in self.root.findall("types/type") if each.get("name") in provided}
        for struct in self.root.findall("types/type"):
            if base in struct.get("structextends", "").split(",") and struct.get("name") in provided:
                stype, _, *members = for_vulkan(struct.findall("member"))
                yield struct.attrib["name"], stype.attrib["values"], [text_of(member, "name") for member in members]


def prototypes(registry: Registry) -> Iterator[str]:
    names = {text_of(registry.definition(name), "proto/name") for name, _ in registry.providers("command")}
    for name in sorted(names):
        yield f"[[gnu::weak]] std::remove_pointer_t<PFN_{name}> {name[2:]};"


def commands(registry: Registry) -> Iterator[str]:
    for name, provider in registry.providers("command"):
        definition = registry.definition(name)
        function = text_of(definition, "proto/name")[2:]
        level = LEVELS.get(text_of(definition, "param/type"), "global")
        if provider.tag == "feature":
            yield f'CORE("{name}", {function}, {level})'
        else:
            yield f'EXTENSION("{name}", {function}, {level}, "{provider.attrib["name"]}")'


def features(registry: Registry) -> Iterator[str]:
    core = registry.root.findall("types/type[@name='VkPhysicalDeviceFeatures']/member/name")
    yield f'CORE_FEATURES("{" ".join(member.text or "" for member in core)}")'
    for _, stype, members in registry.structs_extending("VkPhysicalDeviceFeatures2"):
        yield f'FEATURES({stype}, "{" ".join(members)}")'


def properties(registry: Registry) -> Iterator[str]:
    for name, stype, members in registry.structs_extending("VkPhysicalDeviceProperties2"):
        yield f"PROPERTIES({stype}, {name}, {' '.join(f'MEMBER({member})' for member in members)})"


def formats(registry: Registry) -> Iterator[str]:
    enums = registry.root.findall("enums[@name='VkFormat']/enum")
    for version in registry.versions:
        enums += version.findall("require/enum[@extends='VkFormat']")
    for enum in enums:
        yield f"FORMAT({enum.attrib['name'].removeprefix('VK_FORMAT_')})"


def main() -> None:
    registry = Registry(Path(sys.argv[1]))
    directory = Path(sys.argv[2])
    directory.mkdir(parents=True, exist_ok=True)
    for table in (prototypes, commands, features, properties, formats):
        (directory / f"{table.__name__}.inc").write_text("\n".join(table(registry)) + "\n")


if __name__ == "__main__":
    main()
