add_component(milter)
