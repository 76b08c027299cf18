from askbook.cli.main import main

main(prog_name="askbook")
