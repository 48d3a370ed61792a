"""Packs the VS Code extension. It holds no binary, so one file serves every platform."""

import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

REPOSITORY = Path(__file__).resolve().parent.parent

CONTENT_TYPES = """<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension=".js" ContentType="application/javascript"/>
  <Default Extension=".json" ContentType="application/json"/>
  <Default Extension=".md" ContentType="text/markdown"/>
  <Default Extension=".txt" ContentType="text/plain"/>
  <Default Extension=".vsixmanifest" ContentType="text/xml"/>
</Types>
"""

MANIFEST = """<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="{name}" Version="{version}" Publisher="{publisher}"/>
    <DisplayName>{displayName}</DisplayName>
    <Description xml:space="preserve">{description}</Description>
    <License>extension/LICENSE.txt</License>
    <Properties>
      <Property Id="Microsoft.VisualStudio.Code.Engine" Value="{vscode}"/>
    </Properties>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Dependencies/>
  <Assets>
    <Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json"/>
    <Asset Type="Microsoft.VisualStudio.Services.Content.Details" Path="extension/README.md"/>
    <Asset Type="Microsoft.VisualStudio.Services.Content.License" Path="extension/LICENSE.txt"/>
  </Assets>
</PackageManifest>
"""


def write_vsix(out: Path, version: str) -> None:
    """Prints the path. The other packages need no npm, so without it only this one is left out."""
    npm = shutil.which("npm")
    if npm is None:
        print("warning: npm is not on PATH, so there is no VS Code extension", file=sys.stderr)
        return
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "vscode")
        installed = shutil.ignore_patterns("node_modules")
        shutil.copytree(REPOSITORY / "editors/vscode", folder, ignore=installed)
        for command in (["ci", "--ignore-scripts", "--no-audit", "--no-fund"], ["run", "bundle"]):
            subprocess.run([npm, *command], cwd=folder, stdout=sys.stderr, check=True)
        package = read_json(folder / "package.json")
        package["version"] = version
        fields = (package | package["engines"]).items()
        texts = {key: escape(text) for key, text in fields if isinstance(text, str)}
        files = {
            "[Content_Types].xml": CONTENT_TYPES.encode(),
            "extension.vsixmanifest": MANIFEST.format_map(texts).encode(),
            "extension/package.json": json.dumps(package, indent=2).encode(),
            "extension/bundle.js": (folder / "bundle.js").read_bytes(),
            "extension/README.md": (folder / "README.md").read_bytes(),
            "extension/LICENSE.txt": (REPOSITORY / "LICENSE").read_bytes(),
            "extension/NOTICES.txt": notices(folder),
        }
    path = out / f"wyx-{version}.vsix"
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    print(path)


def notices(folder: Path) -> bytes:
    """The licences of the packages that the bundle holds."""
    packages = read_json(folder / "package-lock.json")["packages"]
    bundled = [path for path, package in packages.items() if path and not package.get("dev")]
    return b"\n".join(
        f"== {path.rpartition('node_modules/')[2]} ==\n\n".encode() + file.read_bytes()
        for path in bundled
        for file in sorted((folder / path).iterdir())
        if file.name.lower().startswith("licen")
    )


def read_json(path: Path) -> dict[str, Any]:
    value: dict[str, Any] = json.loads(path.read_bytes())
    return value
