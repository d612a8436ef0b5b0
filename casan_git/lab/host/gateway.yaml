# The chain, from the agent outwards. Each link is a tool in the inventory, with settings in templates/NAME.env.
# hosts, ports: the settings that say where it listens. needs: the secrets without which it must not start.
# fixed: settings that must keep their value.
# config: a YAML file of its own, the entries that must name one of those secrets, and those that would bring in other files.
# In `start`, $NAME is a setting.
litellm:
  hosts: [HOST]
  ports: [PORT]
  needs: [LITELLM_MASTER_KEY, OMNIROUTE_API_KEY]
  config: {file: litellm.yaml, needs: [general_settings.master_key], includes: [include]}
  start: [--config, $folder/litellm.yaml, --host, $HOST, --port, $PORT]
omniroute:
  hosts: [OMNIROUTE_SERVER_HOST, HOSTNAME, API_HOST, LIVE_WS_HOST]
  ports: [PORT, LIVE_WS_PORT]
  needs: [INITIAL_PASSWORD]
  fixed: {REQUIRE_API_KEY: "true"}
  start: [serve, --no-open, --port, $PORT]
