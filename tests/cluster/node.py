"""Stands in for a kubelet: runs each Pod's command as a process of the image, on the CPU."""

import base64
import shutil
import subprocess
import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit

from kubernetes import client
from servers import QUIET

ACCOUNT_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount"


class Node(threading.Thread):
    def __init__(self, api, namespace, image, folder, mounts):
        super().__init__(daemon=True)
        self.core, self.namespace, self.image = client.CoreV1Api(api), namespace, image
        self.server, self.folder, self.mounts = api.configuration, folder, mounts
        self.pods, self.spans, self._running = {}, {}, {}
        self.stopping = threading.Event()

    def run(self):
        while not self.stopping.wait(0.5):
            pods = self.core.list_namespaced_pod(self.namespace).items
            alive = {pod.metadata.name: pod for pod in pods if not pod.metadata.deletion_timestamp}
            for name in alive.keys() - self.pods.keys():
                self._start(alive[name])
            for name, process in list(self._running.items()):
                if name not in alive:
                    process.kill()
                if (code := process.poll()) is not None:
                    del self._running[name]
                    self.spans[name].append(time.monotonic())
                    phase = "Failed" if code else "Succeeded"
                    self._report(name, phase, {"terminated": {"exitCode": code}})
        for process in self._running.values():
            process.kill()

    def logs(self):
        return {path.parent.name: path.read_text() for path in self.folder.glob("*/log")}

    def _start(self, pod):
        name, (container,) = pod.metadata.name, pod.spec.containers
        self.pods[name], self.spans[name] = pod, [time.monotonic()]
        (folder := self.folder / name).mkdir(parents=True)
        token = self.core.create_namespaced_service_account_token(
            pod.spec.service_account_name, self.namespace, {"spec": {"audiences": ["tests"]}}
        )
        (folder / "token").write_text(token.status.token)
        shutil.copy(self.server.ssl_ca_cert, folder / "ca.crt")
        env = self.image.env | QUIET | {each.name: self._value(each) for each in container.env}
        env |= {
            "KUBERNETES_SERVICE_HOST": "127.0.0.1",
            "KUBERNETES_SERVICE_PORT": str(urlsplit(self.server.host).port),
            "OMP_NUM_THREADS": "1",
        }
        mounts = self.mounts | {ACCOUNT_FOLDER: folder}
        command = self.image.command([*container.command, *container.args], mounts, name)
        with (folder / "log").open("w") as log:
            self._running[name] = subprocess.Popen(command, env=env, stdout=log, stderr=log)
        self._report(name, "Running", {"running": {}})

    def _value(self, variable):
        if not variable.value_from:
            return variable.value or ""
        place = variable.value_from.secret_key_ref
        secret = self.core.read_namespaced_secret(place.name, self.namespace)
        return base64.b64decode(secret.data[place.key]).decode()

    def _report(self, name, phase, state):
        container = {"name": "main", "state": state, "ready": False, "restartCount": 0}
        container |= {"image": "image", "imageID": "image"}
        with suppress(client.ApiException):  # It may have been deleted.
            self.core.patch_namespaced_pod_status(
                name, self.namespace, {"status": {"phase": phase, "containerStatuses": [container]}}
            )
