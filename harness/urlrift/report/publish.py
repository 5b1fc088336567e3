"""Writes the reports that every run folder holds."""

from urlrift.report import bypass, html, markdown, repro, repro_native
from urlrift.store.run_folder import RunFolder, write_whole


def publish(folder: RunFolder) -> None:
    run, findings = folder.run(), folder.findings()
    scripts = folder.path / "repro"
    scripts.mkdir(exist_ok=True)
    for finding in findings:
        if "fetcher" in run.settings:  # such a run writes its own
            break
        if "validator" in run.settings:
            for name, text in bypass.scripts(run, finding).items():
                write_whole(scripts / name, text)
            continue
        write_whole(scripts / f"{finding.id}.py", repro.render(run, finding))
        for name, text in repro_native.render(run, finding).items():
            write_whole(scripts / name, text)
    write_whole(folder.path / "report.md", markdown.render(run, findings))
    write_whole(folder.path / "report.html", html.render(run, findings))
