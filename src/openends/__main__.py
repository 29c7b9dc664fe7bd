from openends.cli import main

main()
