name: deskhand

include:
  - deploy/docker-compose.yml
