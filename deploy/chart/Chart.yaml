apiVersion: v2
name: casewright
description: The four casewright services, on a PostgreSQL and a Kafka of your own.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
