from ballvision.cli.app import main

main()
