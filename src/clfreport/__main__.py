from clfreport.cli import launch

launch()
