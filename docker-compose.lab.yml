# A lab behind HTTPS, starting from nothing. It needs only DOMAIN: see docs/lab.md.
name: soundalike-lab

services:
  app:
    build: .
    init: true
    command:
      - soundalike
      - lab
      - /lab
      - --host=0.0.0.0
      - --public-url=https://${DOMAIN:?Set DOMAIN to the host name that listeners will use}
      - --trusted-proxy=172.30.58.0/24
    volumes:
      - lab:/lab
    networks: [web]
    restart: unless-stopped

  proxy:
    image: caddy:2
    environment:
      DOMAIN: ${DOMAIN}
      UPSTREAM: app:8000
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    networks: [web]
    depends_on:
      app: {condition: service_healthy}
    restart: unless-stopped

networks:
  web:
    ipam:
      config: [{subnet: 172.30.58.0/24}]

volumes:
  lab:
  certificates:
