//! `install --managed` and `uninstall --managed`: the entry in the settings that an administrator makes for every user.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use tenterhook::Environment;
use tenterhook_core::config::loader::Loader;
use tenterhook_core::config::{mode, search};
use tenterhook_core::os::paths;

use super::{Args, Mode, update_entry, with_words, write_obstacles};
use crate::agents::profile::entry::{Level, Obstacle};
use crate::agents::{self, Agent};
use crate::entry::{self, Place, access, health};
use crate::project;
use crate::ui::terminal::{CAUTION, visible};

pub fn install(args: &Args) -> anyhow::Result<ExitCode> {
    let (out, environment) = (&mut anstream::stdout().lock(), project::environment()?);
    let (places, without) = places(args, &environment);
    let mut status = ExitCode::SUCCESS;
    for agent in &without {
        let title = agent.listed_title();
        writeln!(out, "{title}: {CAUTION}not installed{CAUTION:#}, as it has no managed settings for hooks")?;
        if args.agents.contains(agent) {
            status = ExitCode::FAILURE;
        }
    }
    if places.is_empty() {
        return Ok(status);
    }

    make_new_files_readable();
    let program = program_for_all(out, args.mode(), &environment)?;
    // The administrator's own home and project say nothing about the users'.
    let machine = environment_of_the_machine(&environment);
    let (file, mut loader) = (search::managed_file(), Loader::new(&machine));
    if file.exists() {
        loader.managed_file(&file, None);
    }
    let hooks = loader.finish(mode::Mode::Faithful);
    for place in places {
        let place = with_words(place, args, &environment);
        if !update_entry(out, &place, &place.groups(&program, &hooks), args.mode(), &environment)? {
            status = ExitCode::FAILURE;
            continue;
        }
        let mut obstacles = health::examine(&place, &machine, &hooks).unwrap_or_default();
        obstacles.extend(place.managed().and_then(|managed| managed.caveat).map(Obstacle::note));
        write_obstacles(out, &obstacles)?;
    }

    if file.exists() {
        writeln!(out, "\nThe managed hook file is {}. It needs no approval.", file.display())?;
        write_obstacles(out, health::of_managed_hook_file(&file).as_slice())?;
        crate::check::in_force::write_errors(out, &hooks, &environment)?;
    } else {
        writeln!(out, "\nThere is no managed hook file yet. The hooks for every user go in {}.", file.display())?;
    }
    Ok(status)
}

pub fn uninstall(args: &Args) -> anyhow::Result<ExitCode> {
    let (out, environment) = (&mut anstream::stdout().lock(), project::environment()?);
    let (places, without) = places(args, &environment);
    for agent in without.iter().filter(|agent| args.agents.contains(agent)) {
        writeln!(out, "{}: has no managed settings for hooks", agent.listed_title())?;
    }
    let mut status = ExitCode::SUCCESS;
    for place in &places {
        if !update_entry(out, place, &[], args.mode(), &environment)? {
            status = ExitCode::FAILURE;
        }
    }
    let is_needed = agents::all().any(|agent| agents::has_entry(agent, Level::Managed, &environment));
    let copy = copy_of_the_program();
    if args.mode() == Mode::Write && !is_needed && copy.exists() {
        std::fs::remove_file(&copy).with_context(|| format!("cannot remove {}", copy.display()))?;
        for folder in copy.ancestors().skip(1).take(2) {
            // This only succeeds if the folder is empty.
            let _ = std::fs::remove_dir(folder);
        }
        writeln!(out, "Removed {}.", copy.display())?;
    }
    Ok(status)
}

/// The places of the chosen agents, and those that have none. Without `--host` all are chosen: what the administrator
/// has installed does not tell what the users have.
fn places(args: &Args, environment: &Environment) -> (Vec<Place>, Vec<&'static Agent>) {
    let (mut places, mut without) = (Vec::new(), Vec::new());
    for agent in agents::all().filter(|agent| args.agents.is_empty() || args.agents.contains(agent)) {
        match Place::new(agent, Level::Managed, environment) {
            Ok(place) => places.push(place),
            Err(_) => without.push(agent),
        }
    }
    (places, without)
}

fn environment_of_the_machine(environment: &Environment) -> Environment {
    let machine = Environment::new(search::managed_dir());
    match environment.managed_dir() {
        Some(folder) => machine.with_managed_dir(folder),
        None => machine,
    }
}

/// Whatever the administrator's umask, all can read what is written from now on, and nobody else can change it.
fn make_new_files_readable() {
    #[cfg(unix)]
    #[expect(unsafe_code, reason = "std cannot set the umask")]
    // SAFETY: `umask` cannot fail, and touches no memory.
    unsafe {
        libc::umask(0o022);
    }
}

fn copy_of_the_program() -> PathBuf {
    search::managed_dir().join("bin").join(format!("tenterhook{}", std::env::consts::EXE_SUFFIX))
}

/// How the entry starts tenterhook. A program that other users cannot start would block all their calls, and one that a
/// user can replace would guard nothing. Such a one is copied.
fn program_for_all(out: &mut impl Write, mode: Mode, environment: &Environment) -> anyhow::Result<String> {
    let (program, copy) = (entry::this_program(environment)?, copy_of_the_program());
    let is_in_a_home = |path: &Path| environment.home().is_some_and(|it| it.parent().is_some() && path.starts_with(it));
    let is_private = is_in_a_home(&program)
        || is_in_a_home(&paths::real(&program)?)
        || access::closed_to_others(&program).or(access::open_to_change(&program)).is_some();
    if !is_private || paths::same(&program, &copy) {
        return Ok(entry::path_text(&program));
    }
    if mode == Mode::Write {
        replace_with_copy(&copy, &program)
            .with_context(|| format!("cannot write {}; {AS_ADMINISTRATOR}", copy.display()))?;
    }
    writeln!(
        out,
        "{} {} to {}, which every user can start and none can replace. Run this again after an upgrade.",
        if mode == Mode::Write { "Copied" } else { "Would copy" },
        visible(&program.to_string_lossy()),
        copy.display()
    )?;
    Ok(entry::path_text(&copy))
}

pub const AS_ADMINISTRATOR: &str = "`--managed` needs an administrator's rights";

/// In one step, since agents may be starting the old one.
fn replace_with_copy(copy: &Path, program: &Path) -> std::io::Result<()> {
    let folder = copy.parent().unwrap_or(copy);
    std::fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755));
    let mut file = builder.prefix("tenterhook").tempfile_in(folder)?;
    std::io::copy(&mut std::fs::File::open(program)?, file.as_file_mut())?;
    file.as_file().sync_all()?;
    file.persist(copy)?;
    Ok(())
}
