fn main() -> std::process::ExitCode {
    hivefloor::cli::main()
}
